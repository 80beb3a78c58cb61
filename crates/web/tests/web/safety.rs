//! The server answers only its own page, keeps to its folder, and loses nothing.

use std::fs;

use jominy_report::Words;
use serde_json::json;
use tempfile::tempdir;

use crate::client::{Client, table};

fn refused(status: u16, code: &str) -> (u16, String) {
    (status, code.to_owned())
}

#[test]
fn it_listens_on_loopback_under_a_new_token_at_each_start() {
    let root = tempdir().unwrap();
    let (one, other) = (Client::start(root.path()), Client::start(root.path()));
    assert!(one.host.starts_with("127.0.0.1:") && one.token.len() == 32);
    let host = format!("Host: {}\r\n", one.host);
    for token in ["", &one.token[..31], &other.token] {
        assert_eq!(
            one.raw(&format!("POST /api/studies?token={token}"), &host, &[]).refusal(),
            refused(403, "wrong_token")
        );
        assert_eq!(one.raw(&format!("GET /?token={token}"), &host, &[]).status, 403);
        assert_eq!(one.raw(&format!("GET /file?token={token}"), &host, &[]).status, 403);
    }
    let page = one.raw(&format!("GET /?token={}", one.token), &host, &[]);
    assert!(page.status == 200 && page.head.contains("default-src 'self'") && page.head.contains("nosniff"));
}

#[test]
fn another_host_or_origin_is_refused_even_with_the_token() {
    let root = tempdir().unwrap();
    let client = Client::start(root.path());
    let (line, host) = (format!("POST /api/blank?name=x&token={}", client.token), &client.host);
    let port = host.split_once(':').unwrap().1;
    for headers in [
        format!("Host: elsewhere.invalid:{port}\r\n"),
        format!("Host: {host}\r\nOrigin: http://elsewhere.invalid\r\n"),
        format!("Host: {host}\r\nOrigin: http://{host}0\r\n"),
        format!("Host: {host}\r\nOrigin: null\r\n"),
    ] {
        assert_eq!(client.raw(&line, &headers, &[]).refusal(), refused(403, "foreign_request"), "{headers}");
    }
    assert_eq!(fs::read_dir(root.path()).unwrap().count(), 0);
    assert_eq!(client.raw(&line, &format!("Host: localhost:{port}\r\n"), &[]).status, 200);
}

#[test]
fn no_name_leads_out_of_the_folder() {
    let outer = tempdir().unwrap();
    let root = outer.path().join("served");
    fs::create_dir(&root).unwrap();
    fs::write(outer.path().join("study.toml"), "").unwrap();
    fs::write(outer.path().join("private.csv"), table()).unwrap();
    let client = Client::with_study(&root);
    for study in ["..", "heats/../..", "heats%2F..", &outer.path().display().to_string(), ""] {
        assert_eq!(client.post("open", &format!("study={study}"), "{}").refusal(), refused(404, "nothing_there"));
    }
    assert_eq!(client.get("study=heats&name=../../private.csv").status, 404);

    assert_eq!(client.post("create", "name=..%2F..%2Fstudy.toml", table()).json()["study"], "study");
    assert!(root.join("study/study.txt").is_file());
    assert_eq!(client.post("blank", "name=..", "{}").json()["study"], "study-2");
    assert_eq!(client.edit(|spec| spec["data"] = json!("../../private.csv"))["file"], "heats.csv");
    let borrowing = client.edit(|spec| spec["also"] = json!([{ "data": "../../private.csv" }]));
    assert_eq!(borrowing["spec"]["also"], json!([]));
    assert_eq!(fs::read_dir(outer.path()).unwrap().count(), 3);

    for study in ["data = '../../private.csv'", "also = [{ data = '../../private.csv' }]"] {
        fs::write(root.join("heats/study.toml"), study).unwrap();
        assert_eq!(client.post("cells", "study=heats", "{}").refusal(), refused(403, "outside_folder"));
    }
}

#[cfg(unix)]
#[test]
fn no_link_leads_out_of_the_folder() {
    use std::os::unix::fs::symlink;
    let (root, outside) = (tempdir().unwrap(), tempdir().unwrap());
    let client = Client::with_study(root.path());
    fs::write(outside.path().join("study.toml"), "").unwrap();
    symlink(outside.path(), root.path().join("linked")).unwrap();
    assert_eq!(client.post("open", "study=linked", "{}").status, 404);

    symlink(outside.path(), root.path().join("heats/latest-run")).unwrap();
    assert_eq!(client.work("run")["problem"]["code"], "outside_folder");
    symlink(outside.path().join("ledger"), root.path().join("heats/study.ledger")).unwrap();
    assert_eq!(client.post("ledger", "study=heats", "{}").refusal(), refused(403, "outside_folder"));
    assert_eq!(fs::read_dir(outside.path()).unwrap().count(), 1);
}

#[test]
fn what_is_too_large_or_no_table_is_refused_and_leaves_nothing() {
    let root = tempdir().unwrap();
    let client = Client::start(root.path());
    let line = |action: &str| format!("POST /api/{action}?name=a.csv&token={}", client.token);
    let stated = format!("Host: {}\r\nContent-Length: 50000001\r\n", client.host);
    assert_eq!(client.raw(&line("create"), &stated, &[]).refusal(), refused(413, "upload_too_large"));
    let unstated = format!("Host: {}\r\nTransfer-Encoding: chunked\r\n", client.host);
    let chunk = format!("{:x}\r\n{}", 2_000_001, " ".repeat(2_000_001));
    assert_eq!(client.raw(&line("blank"), &unstated, chunk.as_bytes()).refusal(), refused(413, "upload_too_large"));
    assert_eq!(client.post("create", "name=a.csv", "").refusal(), refused(422, "empty_file"));
    assert_eq!(fs::read_dir(root.path()).unwrap().count(), 0);
}

#[test]
fn users_text_stays_text_and_a_report_can_run_no_script() {
    let root = tempdir().unwrap();
    let client = Client::start(root.path());
    client.post("create", "name=heats.csv", table().replace("hardness", "<script>"));
    client.edit(|spec| spec["targets"] = json!({ "<script> (HV)": { "goal": "maximize" } }));
    client.work("run");
    let report = client.get("study=heats&name=report");
    assert!(report.head.contains("content-security-policy: sandbox;"));
    for page in [String::from_utf8(report.body).unwrap(), client.work("suggest")["result"]["html"]["en"].to_string()] {
        assert!(page.contains("&lt;script&gt;") && !page.contains("<script"));
    }
}

#[test]
fn a_failed_job_says_why_and_leaves_the_last_run_whole() {
    let root = tempdir().unwrap();
    let client = Client::with_study(root.path());
    client.work("run");
    let files = || ["heats.csv", "latest-run/model.jominy", "latest-run/report-en.html"].map(|name| client.read(name));
    let before = files();
    client.edit(|spec| spec["table"]["where"] = json!(["Si > 0.78"]));
    let problem = &client.work("run")["problem"];
    assert!(problem["code"] == "no_rows_left" && problem["hint"].is_string(), "{problem}");
    assert_eq!(files(), before);
    client.edit(|spec| spec["table"]["where"] = json!([]));
    assert!(client.work("run")["result"].is_object());
}

#[test]
fn two_tabs_cannot_overwrite_each_other() {
    let root = tempdir().unwrap();
    let client = Client::with_study(root.path());
    let stale = client.ask("open", json!({}));
    client.edit(|spec| spec["seed"] = json!(7));
    for action in ["save", "run", "suggest"] {
        let body = json!({ "spec": stale["spec"], "revision": stale["revision"], "count": 1 });
        assert_eq!(client.post(action, "study=heats", body).refusal(), refused(409, "edited_elsewhere"));
    }
    assert_eq!(client.ask("open", json!({}))["spec"]["seed"], 7);

    client.work("suggest");
    let seen = format!("study=heats&revision={}", client.ask("ledger", json!({}))["revision"]);
    let typed = |value: &str| json!({ "rows": [{ "id": "R1-01", "cells": { "hardness (HV)": value } }] });
    assert_eq!(client.post("record", &seen, typed("101")).status, 200);
    assert_eq!(client.post("record", &seen, typed("99")).refusal(), refused(422, "ledger_changed"));
    assert_eq!(client.post("undo", &seen, "{}").refusal(), refused(422, "ledger_changed"));
    assert_eq!(client.post("record", "study=heats", typed("99")).status, 400);
    assert_eq!(client.ask("ledger", json!({}))["rows"][0]["cells"]["hardness (HV)"], "101");
}

#[test]
fn every_refusal_is_worded() {
    let schema = schemars::schema_for!(jominy_web::Refusal);
    for variant in schema.as_value()["oneOf"].as_array().unwrap() {
        let code = variant["properties"]["code"]["const"].as_str().unwrap();
        assert!(
            ["error", "hint"].iter().all(|kind| Words::default().find(&format!("{kind}.{code}")).is_some()),
            "{code}"
        );
    }
}
