"""To-do files: iCalendar, todo.txt and Taskwarrior in; iCalendar, todo.txt, CSV and JSON out."""
