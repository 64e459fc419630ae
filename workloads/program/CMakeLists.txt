file(GLOB programs CONFIGURE_DEPENDS *.py)
objbench_install_data(programs ${programs})
