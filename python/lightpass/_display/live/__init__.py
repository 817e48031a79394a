"""The live view behind `lightpass.explore`. `explorer.py` joins the parts."""
