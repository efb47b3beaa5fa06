# The server alone. Mount a trained model at /model: see docs/guides/deploying.md.
FROM python:3.13-slim

COPY pyproject.toml README.md LICENSE /source/
COPY src /source/src
RUN pip install --no-cache-dir "/source[serve]" && rm -r /source

# A model's folder holds its encoder, so nothing is ever downloaded.
ENV HF_HUB_OFFLINE=1
USER 10001:10001
EXPOSE 8000
HEALTHCHECK CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/health'); assert c.getresponse().status == 200"]
ENTRYPOINT ["meant", "serve", "--host", "0.0.0.0"]
CMD ["/model"]
