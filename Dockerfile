# Reaches every release, from any machine. docs/platforms.md has the command.
# hadolint ignore=DL3029
FROM --platform=linux/amd64 python:3.11-bookworm
COPY . /opt/tensorbisect
RUN pip install --no-cache-dir /opt/tensorbisect && mkdir --mode=1777 /cache
ENV TENSORBISECT_CACHE=/cache
WORKDIR /project
ENTRYPOINT ["/bin/sh", "/opt/tensorbisect/docker-entrypoint.sh"]
