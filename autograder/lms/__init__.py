"""Each learning management system's downloads and grade sheets, and collecting a download."""
