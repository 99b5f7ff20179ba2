//! The read-only HTTP side: the status page, its JSON, metrics and a health check.

mod assets;
mod cache;
mod connections;
mod metrics;

use std::convert::Infallible;

use axum::Router;
use axum::http::header::{self, HeaderName};
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::map_response;
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get};
use hyper::body::Bytes;
use tokio::net::TcpListener;

use self::cache::{Cache, Snapshot};
use crate::Hub;

const TEXT: &str = "text/plain; charset=utf-8";

/// The page may load its own files and its own status, and nothing else. Trusted types make the
/// browser refuse any script that would turn a string into markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'";

const COMMON_HEADERS: [(HeaderName, &str); 3] = [
    (header::CONTENT_SECURITY_POLICY, POLICY),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::CACHE_CONTROL, "no-store"),
];

/// Answers HTTP requests until it is dropped.
pub async fn serve_http(listener: TcpListener, hub: Hub) -> Infallible {
    let cache = Cache::default();
    tokio::select! {
        never = connections::accept(listener, routes(&cache)) => never,
        never = cache.fill_on_demand(&hub) => never,
    }
}

fn routes(cache: &Cache) -> Router {
    assets::routes()
        .route("/status.json", view(cache, "application/json", |it| it.json.clone()))
        .route("/metrics", view(cache, metrics::CONTENT_TYPE, |it| it.metrics.clone()))
        .route("/healthz", view(cache, TEXT, |_| "ok\n".into()))
        .fallback(async || {
            (StatusCode::NOT_FOUND, "not found: try /, /status.json, /metrics or /healthz\n")
        })
        .layer(map_response(add_common_headers))
}

/// A route that shows a part of the current status, and fails if there is none.
fn view(cache: &Cache, content_type: &'static str, body: fn(&Snapshot) -> Bytes) -> MethodRouter {
    let cache = cache.clone();
    get(move || async move {
        match cache.current().await {
            Some(it) => ([(header::CONTENT_TYPE, content_type)], body(&it)).into_response(),
            None => {
                (StatusCode::SERVICE_UNAVAILABLE, "the scheduler does not answer\n").into_response()
            }
        }
    })
}

async fn add_common_headers(mut response: Response) -> Response {
    let headers = COMMON_HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value)));
    response.headers_mut().extend(headers);
    response
}

#[cfg(test)]
mod tests {
    use axum::http::Request;
    use hyper::service::Service;
    use hyper_util::service::TowerToHyperService;

    use super::*;

    #[tokio::test]
    async fn the_health_check_fails_when_the_scheduler_does_not_answer() {
        let never_filled = TowerToHyperService::new(routes(&Cache::default()));
        let request = Request::get("/healthz").body(String::new()).unwrap();
        let response = never_filled.call(request).await.unwrap();
        assert_eq!(response.status(), StatusCode::SERVICE_UNAVAILABLE);
    }
}
