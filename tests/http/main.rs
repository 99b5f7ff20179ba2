//! What a coordinator shows to browsers, probes, Prometheus and log collectors.

mod limits;
mod logs;
mod metrics;
mod routes;
mod site;
#[path = "../support/mod.rs"]
mod support;
