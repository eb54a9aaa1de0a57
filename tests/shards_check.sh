#!/usr/bin/env bash
# Runs the GNU parallel recipe of docs/recipes.md, with this machine as the only one.
set -euo pipefail
recipe=$(sed -n '/^parallel /,/^```/p' "$(dirname "$0")/../docs/recipes.md" | sed '$d')
cd "$(mktemp -d)"
trap 'rm -rf "$PWD"' EXIT
mkdir shards
for seed in 1 2 3 4 5; do
    gridscan generate --count "${seed}0000" --seed "$seed" -o "shards/$seed.g9"
done
echo : > machines.txt
diff <(bash -c "set -eo pipefail; $recipe") <(gridscan count --json shards/*)

echo damaged > shards/6.g9
if totals=$(bash -c "set -eo pipefail; $recipe" 2> /dev/null) || [ -n "$totals" ]; then
    echo "a damaged shard went unnoticed" >&2
    exit 1
fi
echo "the shards add up"
