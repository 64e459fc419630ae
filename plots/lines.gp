# Lines, markers or both. Series i has line style i.
# Given: series_count, lines, markers; $points (x, y; a data set per series);
# $intervals (x, low, high, colour).
set grid xtics ytics back linetype 1 linecolor rgb grid
set ytics textcolor rgb faint
if (has_reference) {
    set arrow from graph 0, first reference to graph 1, first reference nohead \
        linecolor rgb faint dashtype 11
}
# The first series is drawn last, on top, since it is the one that others are held against.
plot $intervals using 1:2:(0):($3 - $2):4 with vectors nohead linewidth 1.2 linecolor rgb variable, \
     for [i = series_count:1:-1] $points index i - 1 using 1:(lines ? $2 : NaN) \
         with lines linestyle i, \
     for [i = series_count:1:-1] $points index i - 1 using 1:(markers ? $2 : NaN) \
         with points linestyle i pointsize (lines ? 0.9 : 1.25) * point_size
