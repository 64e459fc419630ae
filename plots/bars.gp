# Horizontal bars, plain or stacked. y is in pixels from the top of the panel.
# Given: thickness; $shapes (from, to, y, fill, outline); $intervals (low, high, y);
# $values (x, y, text).
set grid xtics back linetype 1 linecolor rgb grid
if (has_reference) {
    set arrow from reference, graph 0 to reference, graph 1 nohead linecolor rgb faint dashtype 11
}
half = thickness / 2.0
plot $shapes using 2:3:1:2:($3 - half):($3 + half):4 with boxxyerror \
         fillstyle solid noborder linecolor rgb variable, \
     $shapes using 2:($4 == $5 ? NaN : $3):1:2:($3 - half):($3 + half):5 with boxxyerror \
         fillstyle empty linecolor rgb variable, \
     $intervals using 1:3:($2 - $1):(0) with vectors nohead linewidth 1.2 linecolor rgb '#000000', \
     $values using 1:2:(token($3)) with labels left offset 0.5, 0.05 font ',10.5' textcolor rgb ink
