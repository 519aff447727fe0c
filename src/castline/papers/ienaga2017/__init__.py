"""Who speaks in a group, by the classifiers of Ienaga, Ozasa and Saito (2017)."""
