#!/usr/bin/env bash
# usage: pack.sh MANIFEST OUT.tar.gz. Each line of the manifest is `copy|merge FILE PLACE`.
set -euo pipefail

prefix=$(mktemp -d)
trap 'rm -r "$prefix"' EXIT
while read -r action file place; do
  mkdir -p "$(dirname "$prefix/$place")"
  if [[ $action == copy ]]; then
    install -m 644 "$file" "$prefix/$place"
  else
    # Members of different archives may have the same name, so they are added and never replaced.
    members=$(mktemp -d -p "$prefix")
    ar x --output "$members" "$file"
    ar qcsD "$prefix/$place" "$members"/*
    rm -r "$members"
  fi
done <"$1"
tar -czf "$2" --sort=name --mtime=2000-01-01 --owner=0 --group=0 --numeric-owner -C "$prefix" include lib
