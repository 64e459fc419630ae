# A dot for each value, on its interval. y is in pixels from the top of the panel.
# Given: $shapes (x, y, marker, colour); $intervals (low, high, y, colour); $values (x, y, text).
set grid xtics back linetype 1 linecolor rgb grid
if (has_reference) {
    set arrow from reference, graph 0 to reference, graph 1 nohead linecolor rgb faint dashtype 11
}
plot $intervals using 1:3:($2 - $1):(0):4 with vectors nohead linewidth 1.5 linecolor rgb variable, \
     $shapes using 1:2:3:4 with points pointtype variable pointsize point_size linewidth 1.5 \
         linecolor rgb variable, \
     $values using 1:2:(token($3)) with labels left offset 1.1, 0.05 font ',10.5' textcolor rgb ink
