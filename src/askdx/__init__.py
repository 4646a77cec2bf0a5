"""askdx"""
