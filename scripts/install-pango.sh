#!/bin/sh
# Installs Pango, which PDFs need, if it is missing and no password is required. Otherwise prints the line that does.
python=$1
has_pango() { "$python" -c 'from cvaudit.report.pdf import engine; engine()' 2>/dev/null; }

has_pango && exit 0
line=$("$python" -c 'from cvaudit.report.pdf import pango_install_line; print(pango_install_line())')
if [ "$(id -u)" = 0 ]; then as_root=""; else as_root="sudo -n"; fi
case $line in
  "sudo apt-get install "*) $as_root apt-get update -qq && $as_root apt-get install -y -qq ${line#sudo apt-get install } ;;
  "sudo dnf install "*) $as_root dnf install -y ${line#sudo dnf install } ;;
  "sudo pacman -S "*) $as_root pacman -S --noconfirm ${line#sudo pacman -S } ;;
  "sudo apk "*) $as_root ${line#sudo } ;;
  "brew "*) $line ;;
esac >/dev/null 2>&1
has_pango || echo "Pango is missing, so no PDF can be written. Install it with: $line"
