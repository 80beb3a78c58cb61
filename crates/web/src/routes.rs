//! From HTTP to the app and back: who may ask, how much they may send, and what goes where.

use std::sync::Arc;

use axum::body::to_bytes;
use axum::extract::{Path, Query, Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use jominy_report::{Section, Tone, Words, html};
use serde_json::json;

use crate::api::{self, Call, Parameters};
use crate::fault::{Fault, Refusal};
use crate::{App, guard};

macro_rules! assets {
    ($($name:literal),*) => { &[("sections.css", html::STYLE), $(($name, include_str!(concat!("../assets/", $name)))),*] };
}

const ASSETS: &[(&str, &str)] = assets![
    "analysis.js",
    "app.css",
    "app.js",
    "boxes.js",
    "clipboard.js",
    "data.js",
    "drafts.js",
    "elements.js",
    "entry.js",
    "experiments.js",
    "forms.js",
    "goals.js",
    "home.js",
    "icon.svg",
    "inputs.js",
    "memory.js",
    "model.js",
    "others.js",
    "profiler.js",
    "recipe.js",
    "replacement.js",
    "results.js",
    "saving.js",
    "server.js",
    "study.js",
    "words.js"
];

pub fn router(app: Arc<App>) -> Router {
    Router::new()
        .route("/", get(Html(include_str!("../assets/index.html"))))
        .route("/assets/{name}", get(asset))
        .route("/file", get(file))
        .route("/api/{action}", post(action))
        .layer(middleware::from_fn_with_state(app.clone(), admit))
        .with_state(app)
}

async fn admit(State(app): State<Arc<App>>, mut request: Request, next: Next) -> Response {
    let Query(parameters) = Query::<Parameters>::try_from_uri(request.uri()).unwrap_or_default();
    let path = request.uri().path();
    let words = parameters.words(&app);
    let token = if path.starts_with("/assets/") { Ok(()) } else { app.guard.check_token(&parameters.token) };
    let mut response = match app.guard.check_source(request.headers()).and(token) {
        Err(refusal) if path.starts_with("/api/") => refuse(&refusal.into(), &words),
        Err(refusal) => refuse_as_page(&refusal.into(), &words),
        Ok(()) => {
            request.extensions_mut().insert(parameters);
            next.run(request).await
        }
    };
    guard::protect(response.headers_mut());
    response
}

fn refuse(fault: &Fault, words: &Words) -> Response {
    (fault.status(), Json(json!({ "problem": fault.message(words), "entries": fault.entries() }))).into_response()
}

fn refuse_as_page(fault: &Fault, words: &Words) -> Response {
    let section = Section::new("").verdict(Tone::Caution, fault.message(words).sentence(words));
    let page = html::page(&words.get("web.refused"), "", &[section], words);
    (fault.status(), [(header::CONTENT_SECURITY_POLICY, guard::FILE_POLICY)], Html(page)).into_response()
}

async fn asset(Path(name): Path<String>) -> Response {
    let kind = match name.rsplit('.').next() {
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        _ => "image/svg+xml",
    };
    match ASSETS.iter().find(|(known, _)| *known == name) {
        Some((_, text)) => ([(header::CONTENT_TYPE, kind)], *text).into_response(),
        None => StatusCode::NOT_FOUND.into_response(),
    }
}

/// Off the server's own thread, where a panic is caught too.
async fn work<T: Send + 'static>(work: impl FnOnce() -> Result<T, Fault> + Send + 'static) -> Result<T, Fault> {
    tokio::task::spawn_blocking(work).await.unwrap_or(Err(Refusal::JobCrashed.into()))
}

async fn action(
    State(app): State<Arc<App>>,
    Path(action): Path<String>,
    Extension(parameters): Extension<Parameters>,
    request: Request,
) -> Response {
    let words = parameters.words(&app);
    let limit_mb = api::limit_mb(&action);
    let stated = request.headers().get(header::CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse().ok());
    let limit = limit_mb * 1_000_000;
    let body = if stated > Some(limit) { None } else { to_bytes(request.into_body(), limit).await.ok() };
    let Some(body) = body else { return refuse(&Refusal::UploadTooLarge { limit_mb }.into(), &words) };
    match work(move || api::answer(&action, &Call { app, parameters, words, body })).await {
        Ok(answer) => Json(answer).into_response(),
        Err(fault) => refuse(&fault, &words),
    }
}

async fn file(State(app): State<Arc<App>>, Extension(parameters): Extension<Parameters>) -> Response {
    let words = parameters.words(&app);
    match work(move || api::download(&Call { app, parameters, words, body: Default::default() })).await {
        Err(fault) => refuse_as_page(&fault, &words),
        Ok((name, bytes)) => {
            let is_page = name.ends_with(".html");
            let encoded: String = name.bytes().map(|byte| format!("%{byte:02X}")).collect();
            let disposition = format!("{}; filename*=UTF-8''{encoded}", if is_page { "inline" } else { "attachment" });
            let headers = [
                (header::CONTENT_TYPE, if is_page { "text/html; charset=utf-8" } else { "application/octet-stream" }),
                (header::CONTENT_DISPOSITION, &disposition),
                (header::CONTENT_SECURITY_POLICY, guard::FILE_POLICY),
            ];
            (headers, bytes).into_response()
        }
    }
}
