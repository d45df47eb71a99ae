"""The method of Guadalupe Romero and Lucas Garay: weak labels, word lists and six classifiers."""
