#!/bin/sh
# Usage: ensure.sh cairo|chromium PYTHON
# CairoSVG needs the system's Cairo, and the pages' tests a browser. Install one where that takes no password, or say how.
set -u
what=$1 python=$2
has() { command -v "$1" >/dev/null 2>&1; }
if [ "$what" = cairo ]; then
    works() { "$python" -c "import cairosvg" 2>/dev/null; }
    debian=libcairo2
else
    works() { has chromium || has chromium-browser || has google-chrome; }
    debian=chromium
fi

works && exit 0

as_root=sudo
[ "$(id -u)" = 0 ] && as_root=
if has apt-get; then
    install="$as_root apt-get update && $as_root apt-get install -y $debian"
elif has dnf; then
    install="$as_root dnf install -y $what"
elif has pacman; then
    install="$as_root pacman -S --noconfirm $what"
elif has brew; then
    install="brew install $what" as_root=
else
    echo "$what is missing. Install your system's package of it." >&2
    exit 1
fi

if [ -z "$as_root" ] || sudo -n true 2>/dev/null; then
    echo "Installing $what: $install"
    sh -c "$install" && works && exit 0
fi
echo "$what is missing. Install it with: $install" >&2
# Python's find_library looks in ~/lib, but not in Homebrew's folder on Apple silicon. A DYLD_ variable would not
# survive the system's make and sh.
if [ "$what" = cairo ] && has brew; then
    echo "Then let Python find it: mkdir -p ~/lib && ln -sf \"$(brew --prefix)/lib/libcairo.dylib\" ~/lib/" >&2
fi
exit 1
