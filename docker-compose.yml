# Elasticsearch 9 with security on, and keyterms beside it. See docs/setup.md.
name: keyterms

services:
  elasticsearch:
    image: docker.elastic.co/elasticsearch/elasticsearch:9.5.6
    environment:
      discovery.type: single-node
      xpack.security.enabled: "true"
      # Plain HTTP, which stays inside this network and on the host's loopback.
      xpack.security.http.ssl.enabled: "false"
      ELASTIC_PASSWORD: ${ELASTIC_PASSWORD:?set it in .env, to six characters or more}
      ES_JAVA_OPTS: -Xms2g -Xmx2g
    ports:
      - 127.0.0.1:9200:9200
    volumes:
      - elasticsearch:/usr/share/elasticsearch/data
    healthcheck:
      test:
        - CMD-SHELL
        - >-
          curl --silent --fail --user "elastic:$$ELASTIC_PASSWORD"
          "http://localhost:9200/_cluster/health?wait_for_status=yellow&timeout=5s"
      interval: 10s
      timeout: 10s
      start_period: 2m
    restart: unless-stopped

  keyterms:
    build: .
    environment:
      KEYTERMS_URL: http://elasticsearch:9200
      KEYTERMS_USERNAME: elastic
      KEYTERMS_PASSWORD: ${ELASTIC_PASSWORD:?set it in .env, to six characters or more}
      KEYTERMS_ADMIN_TOKEN: ${KEYTERMS_ADMIN_TOKEN:?set it in .env, to a long random string}
      # With the grobid profile: GROBID_URL=http://grobid:8070
      KEYTERMS_GROBID_URL: ${GROBID_URL:-}
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - keyterms:/var/lib/keyterms
    depends_on:
      elasticsearch:
        condition: service_healthy
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - from urllib.request import urlopen; urlopen("http://127.0.0.1:8000/health")
      interval: 30s
      timeout: 10s
      start_period: 1m
    init: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 30s
    restart: unless-stopped

  grobid:
    profiles: [grobid]
    image: grobid/grobid:0.9.1-crf
    init: true
    ports:
      - 127.0.0.1:8070:8070
    restart: unless-stopped

volumes:
  elasticsearch:
  keyterms:
