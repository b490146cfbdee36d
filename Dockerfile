# z3's wheel for arm64 needs glibc 2.38, which bookworm lacks.
FROM python:3.11-slim-trixie

ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PYTHONUNBUFFERED=1
COPY requirements.txt /opt/netproof/
RUN pip install --require-hashes --requirement /opt/netproof/requirements.txt
COPY . /opt/netproof/
RUN pip install --no-deps /opt/netproof

RUN useradd --create-home --uid 10001 netproof
USER 10001
WORKDIR /home/netproof

EXPOSE 8000
CMD ["netproof", "web", "--host=0.0.0.0", "--port=8000", "--migrate"]
