# Ends every figure with what lies over the whole of it: titles, the legend and loose labels.
# Positions are pixels from the top left.
# Given: figure_title (or -1), legend_lines (commands); $titles (x, y, text);
# $labels (x, y, text, whether it ends at x); $swatches (x, y, fill, outline);
# $samples (x, y, marker, colour).
set margins 0, 0, 0, 0
unset arrow
unset label
unset border
unset grid
unset tics
unset logscale
set xrange [0:width]
set yrange [height:0]
if (figure_title >= 0) {
    set label token(figure_title) at 12, 16 left font 'Arial Bold,15' textcolor rgb ink
}
evaluate legend_lines
plot $titles using 1:2:(token($3)) with labels left font 'Arial Bold,12' textcolor rgb ink, \
     $labels using 1:2:($4 == 1 ? '' : token($3)) with labels left textcolor rgb ink, \
     $labels using 1:2:($4 == 1 ? token($3) : '') with labels right textcolor rgb ink, \
     $swatches using 1:2:(9):(5.5):3 with boxxyerror fillstyle solid noborder \
         linecolor rgb variable, \
     $swatches using 1:2:(9):(5.5):4 with boxxyerror fillstyle empty linecolor rgb variable, \
     $samples using 1:2:3:4 with points pointtype variable pointsize point_size linewidth 1.5 \
         linecolor rgb variable
unset multiplot
