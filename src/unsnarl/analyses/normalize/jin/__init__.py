"""The method of Jin (W-NUT 2015): candidates by similarity, judged by a random forest."""
