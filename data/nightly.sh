#!/bin/sh
set -e
rm -rf labelled.new
gridscan annotate -q data/lake --out-dir labelled.new --rejects bad.jsonl
rm -rf labelled
mv labelled.new labelled
