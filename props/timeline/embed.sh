#!/usr/bin/env bash
# Prints C++ that defines the constants of assets.h as the contents of the given files.
set -euo pipefail

echo '#include "weft/props/timeline/assets.h"'
for file in "$@"; do
  name=${file##*/}
  printf 'const std::string_view weft::props::assets::%s = R"asset(%s\n)asset";\n' \
    "${name/./_}" "$(<"$file")"
done
