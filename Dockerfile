FROM python:3.13-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/keyterms \
    && /opt/keyterms/bin/pip install --no-cache-dir --only-binary :all: --constraint constraints.txt .

FROM python:3.13-slim
COPY --from=build /opt/keyterms /opt/keyterms
RUN useradd --system --uid 10001 --create-home --home-dir /var/lib/keyterms keyterms
ENV PATH=/opt/keyterms/bin:$PATH \
    KEYTERMS_HOME=/var/lib/keyterms
RUN keyterms compile
USER 10001
WORKDIR /var/lib/keyterms
EXPOSE 8000
ENTRYPOINT ["keyterms"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8000"]
