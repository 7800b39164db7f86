"""What people read: the feedback page, the class report and the exports."""
