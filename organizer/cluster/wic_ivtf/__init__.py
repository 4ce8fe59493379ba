"""WIC-IVTF (Xia, Xiang and Zou 2015)."""
