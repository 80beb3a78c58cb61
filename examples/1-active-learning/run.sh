#!/usr/bin/env bash
# Active learning for the hardness of 6061, in a simulated lab. README.md explains each step.
source "$(dirname "$0")/../steps.sh"

filters=constant,mic,importance,correlation
funnel="--keep-composition --steps $filters,forward,backward"
walk_folds=$(budget 10x100 5)
models=$(budget "svr-rbf svr-poly boosting forest network" "svr-rbf svr-poly")
default=$(budget "" "--model gp")

# Each of the five models, with its grid.
variant() {
  local svr="svr C=1,10,100 epsilon=0.05,0.2"
  case $1 in
    svr-rbf) echo "$svr gamma=0.003,0.01,0.03,0.1" ;;
    svr-poly) echo "$svr gamma=0.01,0.1 kernel=poly degree=2,3" ;;
    boosting) echo "boost booster=least-squares max_depth=2,3" ;;
    forest) echo "forest trees=100 mtry=4,8" ;;
    network) echo "mlp layers=8 epochs=50 l2=0.1,1" ;;
  esac
}

# The same as flags.
model() { echo "--model $(variant "$1" | sed 's/ / --set /g')"; }

# contest NAME FLAGS…: scores every model on the same ten 9:1 splits, and leaves the best in $winner.
comparing=0
contest() {
  local start=$SECONDS name variants=()
  for name in $models; do variants+=(--variant "$name=$(variant "$name")"); done
  quietly "$1" compare study.toml "${variants[@]}" --optimizer grid --cv "$(budget 10 3)" "${@:2}"
  winner=$(from "$1" 'targets[0]["best"]')
  printf '\nThe best model, %s: %s\n' "$1" "$winner"
  comparing=$((comparing + SECONDS - start))
}

# measure CAMPAIGN ROUND: the lab fills in the round's sheet, and the ledger takes it.
measure() {
  lab fill casting "$1-$2.csv"
  jominy record "$1.toml" "$1-$2.csv" >/dev/null
}

step design design study.toml --method orthogonal -n 32 -o study-1.csv
measure study 1
step descriptors descriptors study.toml -o descriptors.csv

# Three rival campaigns start from the same 32 alloys.
rivals="spread error-input default"
for campaign in $rivals; do
  cp study.toml "$campaign.toml"
  cp study.ledger "$campaign.ledger"
done

contest forward --keep-composition --steps $filters,forward
contest backward --keep-composition --steps $filters,backward
contest no-descriptors --learning-curves "$(budget 100 1)" --bootstrap-error "$(budget 100 3)"

for round in $(budget "2 3 4" 2); do
  step "select-$round" select study.toml $(model svr-rbf) $funnel --cv "$walk_folds"
  contest "models-$round" $funnel
  chosen="$(model "$winner") --optimizer grid $funnel --cv $(budget 10 3) --bootstrap $(budget 1000 20)"
  # Only an SVR is quick enough to score every subset on a thousand folds.
  if [[ $winner == svr-* ]]; then chosen+=" --inner-cv $walk_folds"; fi

  step "study-$round" suggest study.toml -n 16 --strategy portfolio $chosen -o "study-$round.csv"
  quietly "spread-$round" suggest spread.toml -n 16 --strategy spread $chosen -o "spread-$round.csv"
  quietly "error-input-$round" suggest error-input.toml -n 16 --strategy portfolio $chosen --error-input \
    -o "error-input-$round.csv"
  quietly "default-$round" suggest default.toml -n 16 -o "default-$round.csv"
  for campaign in study $rivals; do measure "$campaign" "$round"; done
done

for campaign in study $rivals; do
  step "status-$campaign" status "$campaign.toml" -o "all-$campaign.csv"
done
step campaigns status study.toml $default $(printf -- '--beside %s.toml ' $rivals)

step fit fit study.toml $chosen -o study.jominy
step explain explain study.jominy --only shap,dependence --along Mg/Si --map Mg --map Si
step explain-descriptors explain study.jominy --only shap --by-descriptor

step default-fit fit study.toml $default -o default.jominy
step default-explain explain default.jominy --only dependence --along Mg/Si

# A window may end between the levels of the grid.
sed 's/, step = 0.1//' study.toml >window.toml
cp study.ledger window.ledger
step window window window.toml --range Cu=0.15..0.4 --derive "Mg/Si=Mg / Si" --require "hardness >= 90" $default

printf '\nThe campaigns took %d s, and comparing models another %d s.\n' $((SECONDS - comparing)) $comparing
