FROM localhost/sample-base:1
WORKDIR /app
