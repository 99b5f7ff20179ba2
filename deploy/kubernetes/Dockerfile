# From the project's root: docker build -f deploy/kubernetes/Dockerfile -t queens .
FROM rust:1-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked && deploy/release/notices /notices && cp LICENSE-* /notices

# It has a shell and cat, which reading the access file out of the coordinator's volume needs.
FROM debian:bookworm-slim
COPY --from=build /source/target/release/queens /usr/local/bin/queens
COPY --from=build /notices /usr/local/share/doc/queens
USER 10001:10001
ENTRYPOINT ["queens"]
