"""From a trained model and a store to error figures."""
