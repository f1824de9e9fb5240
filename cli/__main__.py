from interplay.cli.main import main

raise SystemExit(main())
