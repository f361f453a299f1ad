"""The student's pages, the autosave behind them, and the teacher's Sitting tab."""
