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
    # A script, since members may have the same name. It cannot take every path, but these two.
    work=$(mktemp -d -p "$prefix")
    cp "$file" "$work/added.a"
    [[ -e $prefix/$place ]] || ar qcD "$prefix/$place"
    mv "$prefix/$place" "$work/all.a"
    (cd "$work" && printf '%s\n' 'open all.a' 'addlib added.a' save end | ar -M && ranlib -D all.a)
    mv "$work/all.a" "$prefix/$place"
    rm -rf "$work"
  fi
done <"$1"
tar -czf "$2" --sort=name --mtime=2000-01-01 --owner=0 --group=0 --numeric-owner -C "$prefix" include lib
