# Places one panel.
# Given: left, top, right, bottom (pixels from the top left), x_label, reference (or NaN).
set lmargin at screen left / real(width)
set rmargin at screen right / real(width)
set tmargin at screen 1 - top / real(height)
set bmargin at screen 1 - bottom / real(height)

unset arrow
unset label
unset grid
set border 1 back linecolor rgb rule
set xtics nomirror scale 0 offset 0, 0.2 textcolor rgb faint
set ytics nomirror scale 0 textcolor rgb ink
set label token(x_label) at screen (left + right) / 2.0 / width, 1 - (bottom + 32.0) / height \
    center textcolor rgb faint
has_reference = reference == reference
