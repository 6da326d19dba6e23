#!/bin/sh
# How `index` was made: make.sh SRCDEX. It needs the right to create /srv/kitchen.
set -eu
srcdex=$(realpath "$1") index=$(realpath "$(dirname "$0")")/index
mkdir /srv/kitchen
trap 'rm -r /srv/kitchen' EXIT
cd /srv/kitchen
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
commit() {
  git add --all
  GIT_AUTHOR_DATE="$1" GIT_COMMITTER_DATE="$1" \
    git -c user.name=Fixture -c user.email=fixture@example.org commit --quiet --message "$2"
}
git init --quiet --initial-branch=main

cat >kettle.c <<'END'
/* Heats the water. */
struct kettle { int heat; };
int boil(struct kettle *pot) { return pot->heat >= 100; }
END
printf 'def brew(leaves):\n    return "green tea"\n' >tea.py
printf '/* un caf\351 tr\350s serr\351, \340 la fran\347aise */\n' >latin.c
printf '\0\1\2' >photo.bin
seq --format 'shelf %g holds cups, saucers and spoons' 600 >stock.txt
commit 2024-01-01T12:00:00+01:00 'Stock the kitchen'
git tag v1
git mv tea.py brew.py
sed -i 's/>= 100/>= 96/' kettle.c
echo 'int pour(struct kettle *pot) { return boil(pot); }' >>kettle.c
commit 2024-02-01T12:00:00+01:00 'Boil cooler in the mountains'

# So much text makes it train a dictionary, and copies are stored once.
mkdir copies
for copy in $(seq 90); do cp stock.txt "copies/$copy.txt"; done
"$srcdex" index . --rev v1 --index "$index"
rm -r copies
"$srcdex" index . --rev v1 --index "$index"
rm "$index/lock"
