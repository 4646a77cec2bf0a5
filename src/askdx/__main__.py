from askdx.cli import main

main()
