# A grid of coloured cells, each with its value.
# Given: $cells (column, row, colour, text).
unset border
set xtics textcolor rgb ink
plot $cells using 1:2:(0.49):(0.46):3 with boxxyerror fillstyle solid noborder \
         linecolor rgb variable, \
     $cells using 1:2:(token($4)) with labels center font ',11' textcolor rgb ink
