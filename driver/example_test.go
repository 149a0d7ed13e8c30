package driver_test

import (
	"fmt"
	"log"

	"github.com/joinsql/joinsql/driver"
)

func Example() {
	db, err := driver.Open("?executors=2")
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()

	if _, err := db.Exec("CREATE TABLE users (id INT, name STRING)"); err != nil {
		log.Fatal(err)
	}
	if _, err := db.Exec("INSERT INTO users VALUES (?, ?)", 7, "O'Neil"); err != nil {
		log.Fatal(err)
	}
	var name string
	err = db.QueryRow("SELECT /*+ MAPJOIN(u) */ name FROM range(10) r JOIN users u ON r.id = u.id").Scan(&name)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(name)
	// Output: O'Neil
}
