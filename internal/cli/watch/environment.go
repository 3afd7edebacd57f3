package watch

import (
	"os"
	"slices"
	"strings"

	"github.com/rouse/rouse/backend/postgres"
	"github.com/rouse/rouse/internal/platform/childenv"
)

// serviceSecrets are of no use to a client.
var serviceSecrets = []string{"ROUSE_DATABASE", "ROUSE_SECRET_KEY", "ROUSE_OLD_SECRET_KEY", "ROUSE_MODEL_KEY"}

// environment returns the variables for a user's command. It keeps the user's other keys, and what a rouse
// in the command needs to reach the same service as the same caller.
func environment() []string {
	database, err := postgres.Name(strings.TrimSpace(os.Getenv("ROUSE_DATABASE")))
	if err != nil { // None is named.
		return childenv.Without(serviceSecrets...)
	}
	// A service is found by its database's name, which has no password.
	return append(childenv.Without(slices.Concat(serviceSecrets, childenv.Postgres)...), "ROUSE_DATA="+database)
}
