book_filename: notes
