from linearlens.gui.cli import main

raise SystemExit(main())
