"""The supervised SVMs of Moosaei's lecture, and the KKT conditions behind them."""
