//! Two tabs make random entries, uploads, corrections, undos and redos, lose answers and meet restarts. After each step
//! the ledger must equal a plain model of it: a stack of states.

use std::collections::BTreeMap;

use jominy_table::{ReadOptions, Table};
use serde_json::{Value, json};

use crate::client::Client;

const TARGET: &str = "hardness (HV)";

/// Each experiment's result as it was typed, or `failed`, `skipped` or `waiting`.
type Entries = BTreeMap<String, String>;

#[derive(Default)]
struct Model {
    revision: u64,
    /// The state after each change that stands, with that change's revision and the revision of its sheet.
    done: Vec<(Entries, u64, Option<u64>)>,
    undone: Vec<(Entries, u64, Option<u64>)>,
}

/// A downloaded sheet that the lab goes on filling in.
struct Sheet {
    revision: u64,
    stamps: BTreeMap<String, String>,
    filled: Entries,
}

struct Dice(u64);

impl Dice {
    fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % count
    }

    fn entry(&mut self) -> (String, String) {
        let texts =
            ["96", "97.5", "98.125", "99 ± 2", ">100", "101", "failed", "skipped", "waiting", "9..7", "cracked"];
        (format!("R1-0{}", 1 + self.below(3)), texts[self.below(texts.len())].into())
    }
}

fn is_result(text: &str) -> bool {
    !["failed", "skipped", "waiting"].contains(&text)
}

fn is_faulty(entries: &Entries) -> bool {
    entries.values().any(|text| ["9..7", "cracked"].contains(&&**text))
}

impl Model {
    fn now(&self) -> &Entries {
        &self.done.last().unwrap().0
    }

    fn change(&mut self, entries: &Entries, based_on: Option<u64>) {
        let mut next = self.now().clone();
        next.extend(entries.clone());
        if next != *self.now() {
            self.revision += 1;
            self.done.push((next, self.revision, based_on));
            self.undone.clear();
        }
    }

    /// Whether the sheet's text once stood, and was last replaced after the sheet was written, by something else.
    fn is_outdated(&self, sheet: &Sheet, id: &str, text: &str) -> bool {
        let is_elsewhere = |stood: &dyn Fn(&str) -> bool| {
            let replaced = self.done.windows(2).rfind(|pair| stood(&pair[0].0[id]) && !stood(&pair[1].0[id]));
            !stood(&self.now()[id])
                && replaced.is_some_and(|pair| pair[1].1 > sheet.revision && pair[1].2 != Some(sheet.revision))
        };
        // A word never erases a result that came later.
        is_elsewhere(&|old| old == text) || !is_result(text) && is_elsewhere(&|old| !is_result(old))
    }
}

fn shown(ledger: &Value) -> Entries {
    let entry = |row: &Value| {
        let text = row["cells"].get(TARGET).unwrap_or(&row["state"]);
        (row["id"].as_str().unwrap().to_owned(), text.as_str().unwrap().to_owned())
    };
    ledger["rows"].as_array().unwrap().iter().map(entry).collect()
}

fn download(client: &Client, model: &Model) -> Sheet {
    let bytes = client.get("study=heats&name=experiments").body;
    let table = Table::from_bytes("all.xlsx", &bytes, &ReadOptions::default()).unwrap();
    let texts = |header: &str| {
        let column = table.columns.iter().find(|column| column.header.text == header).unwrap();
        (0..table.rows()).map(|row| column.text(row).into_owned())
    };
    let filled: Entries = texts("id").zip(texts(TARGET)).filter(|(_, text)| !text.is_empty()).collect();
    assert!(filled.iter().eq(model.now().iter().filter(|(_, text)| is_result(text))));
    Sheet { revision: model.revision, stamps: texts("id").zip(texts("stamp")).collect(), filled }
}

fn play(seed: u64) -> BTreeMap<String, usize> {
    let root = tempfile::tempdir().unwrap();
    let mut client = Client::with_study(root.path());
    client.work("design");
    let first = client.ask("ledger", json!({}));
    let mut model = Model { revision: 1, done: vec![(shown(&first), 1, None)], undone: Vec::new() };
    let mut sheets = [download(&client, &model), download(&client, &model)];
    let mut seen = [1, 1];
    let mut dice = Dice(seed);
    let mut outcomes = BTreeMap::new();
    for step in 0..120 {
        let tab = dice.below(2);
        let is_current = seen[tab] == model.revision;
        let query = format!("study=heats&revision={}", seen[tab]);
        let (reply, expected) = match dice.below(20) {
            0..6 => {
                let entries = Entries::from([dice.entry(), dice.entry()]);
                let row = |(id, text): (&String, &String)| match is_result(text) {
                    true => json!({ "id": id, "cells": { TARGET: text } }),
                    false => json!({ "id": id, "status": text }),
                };
                let rows: Vec<Value> = entries.iter().map(row).collect();
                let refusal = is_faulty(&entries).then_some("entries_unread");
                if is_current && refusal.is_none() {
                    model.change(&entries, None);
                }
                (client.post("record", &query, json!({ "rows": rows })), refusal)
            }
            6..13 => {
                let (id, text) = dice.entry();
                let sheet = &mut sheets[tab];
                sheet.filled.retain(|_, text| !["9..7", "cracked"].contains(&&**text));
                sheet.filled.insert(id, text);
                let mut news = sheet.filled.clone();
                news.retain(|id, text| model.now()[id] != *text && !model.is_outdated(sheet, id, text));
                let yes = dice.below(2) == 0;
                let asks = !yes && news.keys().any(|id| is_result(&model.now()[id]));
                let refusal = is_faulty(&sheet.filled).then_some("entries_unread");
                let refusal = refusal.or(asks.then_some("record_needs_consent"));
                if is_current && refusal.is_none() {
                    model.change(&news, Some(sheet.revision));
                }
                let line = |(id, stamp)| format!("{id},{},{stamp}\n", sheet.filled.get(id).map_or("", |text| text));
                let text = format!("id,{TARGET},stamp\n{}", sheet.stamps.iter().map(line).collect::<String>());
                let query = format!("{query}&name=filled.csv&options=%7B%22yes%22:{yes}%7D");
                (client.post("record-file", &query, text), refusal)
            }
            13..15 if model.done.len() > 1 => {
                if is_current {
                    model.undone.extend(model.done.pop());
                    model.revision += 1;
                }
                (client.post("undo", &query, "{}"), None)
            }
            13..17 => {
                let refusal = model.undone.is_empty().then_some("nothing_to_redo");
                if is_current && refusal.is_none() {
                    model.done.extend(model.undone.pop());
                    model.revision += 1;
                }
                (client.post("redo", &query, "{}"), refusal)
            }
            17 => {
                sheets[tab] = download(&client, &model);
                continue;
            }
            18 => {
                let cut_short = client.post("record", &query, r#"{"rows":[{"id":"R1-01","status":"failed"}"#);
                assert_eq!(cut_short.refusal().1, "malformed_request");
                continue;
            }
            _ => {
                drop(client);
                client = Client::start(root.path());
                continue;
            }
        };
        let expected = if is_current { expected.unwrap_or_default() } else { "ledger_changed" };
        assert_eq!(reply.refusal().1, expected, "seed {seed}, step {step}");
        *outcomes.entry(expected.to_owned()).or_default() += 1;
        let ledger = client.ask("ledger", json!({}));
        assert_eq!((&shown(&ledger), &ledger["revision"]), (model.now(), &json!(model.revision)), "{seed}, {step}");
        // An answer may be lost, which leaves its tab behind; and the other tab may be looked at afresh.
        for seen in seen.iter_mut().filter(|_| dice.below(4) > 0) {
            *seen = model.revision;
        }
    }
    outcomes
}

#[test]
fn the_ledger_equals_a_plain_model_of_it() {
    let seeds = std::env::var("JOMINY_SEEDS").map_or(2, |count| count.parse().unwrap());
    let outcomes: BTreeMap<_, _> = (0..seeds).flat_map(play).collect();
    assert_eq!(outcomes.len(), 5, "{outcomes:?}");
}
