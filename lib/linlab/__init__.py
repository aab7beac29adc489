"""Which classifier, with how much data, trained how?"""
