#!/usr/bin/env bash
# Every link in the README and the docs leads to a file, and to a heading if it names one.
# shellcheck source=../support/lib.sh
source "$SOURCE_DIR/tests/support/lib.sh"

anchors() {
    sed -n 's/^#\+ //p' "$1" | tr '[:upper:]' '[:lower:]' | tr -cd 'a-z0-9 _\n-' | tr ' ' -
}

for page in "$SOURCE_DIR"/{README.md,docs/*.md,docs/guides/*.md}; do
    while read -r link; do
        file=${link%%#*}
        target=$page
        [[ -z $file ]] || target=$(dirname "$page")/$file
        [[ -e $target && ($link != *#* || $'\n'$(anchors "$target")$'\n' == *$'\n'${link#*#}$'\n'*) ]] ||
            echo "${page#"$SOURCE_DIR"/}: $link" >>broken
        echo "$link" >>checked
    done < <(grep -oP '\]\(\K(?!https?:)[^) ]+(?=\))' "$page")
done
[[ -s checked ]] || fail "found no links"
[[ ! -e broken ]] || fail "broken links:"$'\n'"$(cat broken)"
