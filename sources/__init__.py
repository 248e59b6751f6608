"""Where a dataset's rows come from: uploaded files, connected databases and saved invoices."""
