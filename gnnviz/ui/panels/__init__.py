"""What pages put around their views: pickers, forms, buttons and dialogs. Those of one page have its folder."""
