# Starts every figure. objbench joins these scripts with the data and the layout, in this order:
# common.gp; for each panel, panel.gp and the script of its kind; frame.gp.
# Text arrives as numbers. token(n) draws a token that objbench replaces in the finished SVG.
# Given: width, height (pixels).
set terminal svg size width, height font 'Arial,12' noenhanced background '#ffffff'
token(n) = sprintf('{%d}', int(n))

ink = '#1c2430'
faint = '#5d6775'
rule = '#9aa5b1'
grid = '#e6e9ed'
line_width = 1.8
point_size = 1.0

set dashtype 11 (5, 4)
set dashtype 12 (12, 4)
set dashtype 13 (10, 3, 2, 3)
set dashtype 14 (2, 2)
set dashtype 15 (2, 5)
set dashtype 16 (5, 3, 2, 3, 2, 3)
set dashtype 17 (8, 8)

figure_title = -1
legend_lines = ''
unset key
set multiplot
