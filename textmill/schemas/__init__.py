"""What flows between the steps: settings, records, the model card and the run summary."""
