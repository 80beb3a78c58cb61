#!/usr/bin/env bash
# A random forest for the pitting potential of 60 simulated spot welds. README.md explains each step.
source "$(dirname "$0")/../steps.sh"

# As in R's randomForest, a node of five rows or fewer is not split.
forest="--model forest --set min_split=6"
chosen="$forest --set trees=$(budget 1000 100) --set mtry=2"

lab table welding welds.csv

step curves compare study.toml $forest --set trees="$(budget 2000 200)" --diagnostics
step importance compare study.toml $chosen --diagnostics -o forest.csv
step split compare study.toml $chosen --model mlp,svr --derive "current squared=current^2" \
  --cv holdout:0.1667 -o split.csv
step default compare study.toml --model auto,forest --cv "$(budget 10 3)" -o default.csv
