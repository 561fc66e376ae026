name: Elasticsearch

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  # The minimal server, with TLS and logins. The runner comes with Maven.
  secured:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        elasticsearch: ["8.19.0", "9.5.4"]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
          cache: pip
          cache-dependency-path: constraints.txt
      - run: make test-elasticsearch ELASTICSEARCH=${{ matrix.elasticsearch }}

  # Elastic's image, which has the modules that the minimal server lacks.
  all-modules:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        elasticsearch: ["8.19.0", "9.5.6"]
    services:
      elasticsearch:
        image: docker.elastic.co/elasticsearch/elasticsearch:${{ matrix.elasticsearch }}
        env:
          discovery.type: single-node
          xpack.security.enabled: "false"
          cluster.routing.allocation.disk.threshold_enabled: "false"
          ES_JAVA_OPTS: -Xms2g -Xmx2g
        ports:
          - 9200:9200
        options: >-
          --health-cmd "curl --silent --fail localhost:9200/_cluster/health"
          --health-interval 5s
          --health-retries 40
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
          cache: pip
          cache-dependency-path: constraints.txt
      - run: make test ARGS="-m needs_module --ignore tests/sync/test_roles.py"
        env:
          KEYTERMS_TEST_URL: http://127.0.0.1:9200
