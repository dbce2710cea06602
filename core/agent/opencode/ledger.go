package opencode

import (
	"database/sql"
	"net/url"
	"path/filepath"

	_ "modernc.org/sqlite" // the driver

	"specdeck/core/agent"
	"specdeck/core/agent/structured"
)

// Part ids ascend with time. A subagent's session is a child of the one that started it.
const newSteps = `SELECT part.id, part.data, coalesce(message.data ->> 'providerID' || '/' || (message.data ->> 'modelID'), '')
	FROM part JOIN message ON message.id = part.message_id
	WHERE part.session_id IN (SELECT id FROM session WHERE ?1 IN (id, parent_id)) AND part.id > ?2 AND part.data ->> 'type' = 'step-finish'
	ORDER BY part.id`

// database is the only place where opencode shows each call under ACP. It is opened read-only.
type database struct {
	*structured.Session
	db            *sql.DB
	session, last string
}

func ledger(s *structured.Session, session string) structured.Ledger {
	file := url.URL{Scheme: "file", Path: filepath.Join(s.Home("XDG_DATA_HOME", ".local/share"), "opencode", "opencode.db"), RawQuery: "mode=ro"}
	db, _ := sql.Open("sqlite", file.String()) // it fails only for a driver that is not linked in
	return &database{Session: s, db: db, session: session}
}

func (d *database) Read() {
	rows, err := d.db.Query(newSteps, d.session, d.last)
	if err != nil {
		return
	}
	defer rows.Close()
	for rows.Next() {
		var data []byte
		var model string
		if rows.Scan(&d.last, &data, &model) == nil {
			step := agent.Decode[part](data)
			step.ID = d.last
			d.Count(step.call(model))
		}
	}
	_ = rows.Err() // the next read goes on from the last row
}

func (d *database) Close() { _ = d.db.Close() }
