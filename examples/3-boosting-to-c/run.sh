#!/usr/bin/env bash
# Boosting tuned by differential evolution, on 1,000 simulated cuts, and then as C. README.md explains each step.
source "$(dirname "$0")/../steps.sh"

split="--cv 4 --outer-cv holdout:0.2"
# The best settings of a search.
best() { from "$1" '" ".join(f"{name}={value}" for name, value in best.items())'; }

lab table milling cuts.csv

quietly evolution tune study.toml --model boost $split \
  --optimizer de --population "$(budget 50 5)" --iterations "$(budget 100 2)" \
  --set booster=tree,linear --set learning_rate=0.01..0.5 --set colsample=0.5..1 --set subsample=0.5..1 \
  --set max_depth=3..8 --set trees=50..200 --set min_split_gain=0..0.5
quietly genetic tune study.toml --model svr $split \
  --optimizer ga --population "$(budget 20 4)" --iterations "$(budget 20 1)" \
  --set kernel=rbf,poly,linear --set C=0.1..30 --set gamma=0.01..1 --set epsilon=0.05..0.5

step models compare study.toml --diagnostics $(budget "--model auto" "") \
  --variant "tuned=boost $(best evolution)" \
  --variant "untuned=boost learning_rate=0.3 colsample=0.6 subsample=0.5 max_depth=7 trees=100 min_split_gain=0.31" \
  --variant "svr=svr $(best genetic)" \
  --variant "network=mlp layers=64-16 solver=sgd activation=relu epochs=$(budget 200 10)"

step fit fit study.toml --model boost $(printf -- '--set %s ' $(best evolution)) -o roughness.jominy
step predict predict roughness.jominy cuts.csv -o predicted.csv
step export export roughness.jominy --to c --precision float -o roughness.c
cc -std=c99 -O2 -I. "$example/main.c" roughness.c -lm -o roughness
tail -n +2 cuts.csv | ./roughness >predicted-in-c.txt
