#!/bin/sh
# Remakes the tutorial's pictures from the lessons.
set -eu
cd "$(dirname "$0")/../.."

while read -r lesson run picture; do
    cargo run --quiet --example "$lesson" -- \
        --run "$run" --picture "$picture" --svg "docs/images/$run-$picture.svg" </dev/null >/dev/null
done <<'PICTURES'
hotel_murder murder graph
sum_product explaining graph
hidden_markov sums graph
loopy_grid picture graph
loopy_grid oscillation convergence
loopy_grid echo convergence
gaussian_chain boat graph
truncation win moments
truncation draw moments
trueskill_match match graph
trueskill_league circle graph
PICTURES
