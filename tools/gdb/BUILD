exports_files(["weft.py"])
